"""Each table's basic suite, made from its declaration."""

from typing import TYPE_CHECKING

from gazehouse.tables.declaration import Table

if TYPE_CHECKING:
    from great_expectations.expectations import Expectation


def column_expectations(table: Table) -> list["Expectation"]:
    import great_expectations.expectations as gxe

    expectations = [gxe.ExpectTableColumnsToMatchOrderedList(column_list=table.column_names)]
    if len(table.key) == 1:
        expectations.append(gxe.ExpectColumnValuesToBeUnique(column=table.key[0]))
    elif table.key:
        expectations.append(gxe.ExpectCompoundColumnsToBeUnique(column_list=list(table.key)))
    for column in table.columns:
        if not column.is_nullable:
            expectations.append(gxe.ExpectColumnValuesToNotBeNull(column=column.name))
        if column.values:
            expectations.append(
                gxe.ExpectColumnValuesToBeInSet(column=column.name, value_set=list(column.values))
            )
        if column.low is not None or column.high is not None:
            expectations.append(
                gxe.ExpectColumnValuesToBeBetween(
                    column=column.name, min_value=column.low, max_value=column.high
                )
            )
    return expectations
