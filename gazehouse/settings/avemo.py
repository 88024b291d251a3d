"""The settings of the studies from Avemo (2015)."""

from gazehouse.settings.section import Section


class RegressionSettings(Section):
    pass


class HyperplaneSettings(Section):
    pass
