"""The format registry, and one parser and one serializer per format."""
