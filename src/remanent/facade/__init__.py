"""The methods of `Memory`, by topic. Each checks its arguments and hands over to a layer below."""
