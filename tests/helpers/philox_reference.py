"""The generator behind every random number, in Python's integers."""


def philox(counter, key):
    """Philox4x32-10 of a 128-bit counter and a 64-bit key, with word 0 least significant."""
    words = [counter >> shift & 0xFFFFFFFF for shift in (0, 32, 64, 96)]
    for index in range(10):
        keys = ((key + index * 0x9E3779B9) % 2**32, ((key >> 32) + index * 0xBB67AE85) % 2**32)
        high0, low0 = divmod(0xD2511F53 * words[0], 2**32)
        high1, low1 = divmod(0xCD9E8D57 * words[2], 2**32)
        words = [high1 ^ words[1] ^ keys[0], low1, high0 ^ words[3] ^ keys[1], low0]
    return words
