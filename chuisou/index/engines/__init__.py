"""Whoosh, Tantivy and OpenSearch behind the one interface in `index.engine`."""
