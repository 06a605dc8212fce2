"""How every command writes: shards are made in a hidden stage, read back, and only then published."""
