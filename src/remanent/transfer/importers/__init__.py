"""Read other programs' files. `run.import_path` is the way in, and `formats` tells one format from another."""
