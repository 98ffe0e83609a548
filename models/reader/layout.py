"""What each column of the network's output means. The teacher's output has the same layout."""

# Three softmaxes. A token is outside a span, begins one or continues one. Its polarity holds if it is in either.
TARGET_TAGS, CUE_TAGS, POLARITY_TAGS = 0, 3, 6
OUTSIDE, BEGINS, CONTINUES = range(3)
TAGS = 9

# Then two pointers: from a cue's tokens to the last token of its target, and from a target's to the last of its cue.
# Each is a query, a key, and a score for every offset and for pointing nowhere.
TO_TARGET, TO_CUE = range(2)
REACH, KEY_WIDTH = 32, 24
NOWHERE = 2 * REACH + 1
POINTER_WIDTH = 2 * KEY_WIDTH + NOWHERE + 1
OUTPUTS = TAGS + 2 * POINTER_WIDTH
