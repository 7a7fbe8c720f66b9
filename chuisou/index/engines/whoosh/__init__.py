"""The default engine: our own writer and matcher over the files of Whoosh's codec."""
