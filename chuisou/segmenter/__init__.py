"""Text in, words with their places out. What the words mean is left to `topic` and `search`."""

from chuisou.segmenter.segmenter import MODES, Segmenter, Token, is_word

__all__ = ["MODES", "Segmenter", "Token", "is_word"]
