"""What an entity means: its concept, whether it is affirmed, and what was done with a drug."""
