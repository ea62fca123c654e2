"""The parts of the `checklist` kind: find the sentences that bear on an item, then choose its option."""
