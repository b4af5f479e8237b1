"""Everything that a LifeWiki infobox says about a pattern."""
