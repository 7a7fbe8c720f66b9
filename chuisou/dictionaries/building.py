"""Building the layered dictionary. Reading a cached one needs neither this nor NumPy."""

from collections.abc import Collection, Mapping

import numpy as np

from chuisou.dictionaries.characters import LAST_CODE
from chuisou.dictionaries.general import general_words
from chuisou.dictionaries.layers import cost_of_count, first_slot, new_entry
from chuisou.dictionaries.skeletons import fold_codes
from chuisou.dictionaries.vocabulary import ROOT, Numbers, Trie, Vocabulary, probed_slots
from chuisou.dictionaries.wordlists import DEFAULT_COUNT
from chuisou.kernels import on_arrays


def build_layers(
    own: Mapping[str, int], terms: Collection[str], *, general: bool, forward: bool
) -> bytes:
    """The user's folded words, over the domain's terms, over the general words."""
    spelt, spelt_counts = general_words() if general else (Vocabulary.of([]), np.zeros(0, np.int64))
    folded = Vocabulary(fold_codes(spelt.codes), spelt.lengths)
    words = Vocabulary.joined(folded, Vocabulary.of(terms), Vocabulary.of(own))
    trie = Trie(words, backwards=not forward)
    of_general, of_terms, of_own = np.split(trie.node_of_word, np.cumsum([len(spelt), len(terms)]))
    counts = np.bincount(of_general, spelt_counts, len(trie)).astype(np.float64)
    counts[of_terms] = np.maximum(counts[of_terms], DEFAULT_COUNT)
    counts[of_own] = list(own.values())
    counts[trie.node_of_word[words.any(words.codes >= LAST_CODE)]] = 0

    longest = np.zeros(len(trie), np.int64)
    lengths = words.lengths * (counts[trie.node_of_word] > 0)
    np.maximum.at(longest, trie.node_at, words.spread(lengths))
    distinct, which = np.unique(counts, return_inverse=True)
    costs = np.array([cost_of_count(count) if count > 0 else 0 for count in distinct.tolist()])
    return _laid_out(trie, costs[which], longest).tobytes()


def _laid_out(trie: Trie, costs: Numbers, longest: Numbers) -> Numbers:
    """Nodes with no word under them are left out."""
    first_layer = np.flatnonzero((longest > 0) & (trie.parents == ROOT))
    deeper = np.flatnonzero((longest > 0) & (trie.parents != ROOT))
    parents = trie.parents[deeper]
    children = np.bincount(parents, minlength=len(trie))
    # A table is at most half full, so that a miss soon meets an empty slot.
    bits = np.frexp(np.maximum(2 * children - 1, 0))[1].astype(np.int64)
    sizes = (children > 0) << bits
    places = (LAST_CODE + 1 + np.cumsum(sizes) - sizes) * (children > 0)
    entries = new_entry(trie.codes, costs, longest, bits, places)

    layers = np.zeros(LAST_CODE + 1 + sizes.sum(), np.int64)
    layers[trie.codes[first_layer]] = entries[first_layer]
    masks = sizes[parents] - 1
    slots = probed_slots(places[parents], on_arrays(first_slot)(trie.codes[deeper], masks), masks)
    layers[slots] = entries[deeper]
    return layers
