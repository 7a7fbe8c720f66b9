"""Gold text in, accuracy, speed and memory beside jieba out. Nothing else runs jieba."""
