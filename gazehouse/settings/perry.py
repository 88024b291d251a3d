"""The settings of the studies from Perry (2020)."""

from gazehouse.settings.section import Section


class GazeBinSettings(Section):
    pass


class LstmSettings(Section):
    pass
