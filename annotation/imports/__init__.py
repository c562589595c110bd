"""Files that become units, rounds or gold sets, whole or not at all."""
