"""What happens to a warehouse after it is built: new keys, erasure and retention."""
