"""Glider databases: `name:discoverer:min rule:max rule:period:dx:dy:width:height:RLE`."""

# The starts of the two comments in which other formats store a row's fields.
FIELDS_PREFIX = "GliderDB: "
RANGE_PREFIX = "Rule range: "
