"""From a hook's event to the journal's lines and the store's records."""
