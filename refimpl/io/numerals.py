"""An accelerator: many decimal numerals to floats at once, each exactly as `float` reads it.

A numeral is `digits / 10**decimals`. Its characters are loaded eight at a time as one 64-bit word,
first character in the lowest byte, so that one array operation treats eight of every numeral.
"""

import numpy as np

from ..records import Array

LONGEST = 24  # characters of a numeral; there must be at least as many bytes
ZEROS, POINT = int.from_bytes(b"0" * 8), ord(".") ^ ord("0")
# At LONGEST + n, the mask of a word's last n bytes.
LAST_BYTES = np.array(
    [0] * LONGEST + [2**64 - 2 ** (64 - 8 * n) for n in range(9)], dtype=np.uint64
)
FIVES = np.array([5**n for n in range(27)], dtype=np.int64)  # a few times these still fit
TENS = np.array([float(10**n) for n in range(len(FIVES))])


def numerals(raw: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """The value of each `raw[start:end]`, and whether it is too odd to be read here."""
    first = raw.take(starts)
    negative = first == ord("-")
    length = ends - starts - (negative | (first == ord("+")))
    power: Array | int = 0
    if (raw.take(ends[::17] - 4) | 32 == ord("e")).mean() > 0.03:  # a few can be left as odd
        suffix, power = _exponents(raw, ends, length)
        ends, length = ends - suffix, length - suffix
    digits, decimals, odd = _digits(raw, ends, length)
    decimals -= power
    odd |= decimals.view(np.uint16) >= len(TENS)  # or below 0
    decimals = decimals.astype(np.intp)
    # Up to 2**53 and 10**22 both are exact, so the one rounding is that of the division.
    values = digits / TENS.take(decimals, mode="clip")
    if (is_long := (digits > 2**53) | (decimals > 22)).any():
        places, doubtful = _places_off(values, digits, decimals)
        values.view(np.int64)[:] += places * (is_long & ~odd & ~doubtful)
        odd |= doubtful & is_long
    values *= 1 - 2 * negative.view(np.int8)
    return values, odd


def _exponents(raw: Array, ends: Array, length: Array) -> tuple[Array, Array]:
    """The length and the value of each ending such as e-07."""
    at = ends - 4
    e, sign, tens, ones = (raw[i:].take(at) for i in range(4))
    tens, ones = tens - ord("0"), ones - ord("0")
    sign = ord(",") - sign.astype(np.int16)  # a comma lies between + and -
    found = (e | 32 == ord("e")) & (np.abs(sign) == 1) & (tens <= 9) & (ones <= 9) & (length > 4)
    return 4 * found.view(np.int8), found * sign * (10 * tens + ones)


def _digits(raw: Array, ends: Array, length: Array) -> tuple[Array, Array, Array]:
    """The digits as one whole number, how many of them are decimals, and which numerals are odd."""
    span = min(max(8, -(-int(length.max()) // 8) * 8), LONGEST)
    windows = np.ndarray(len(raw) - span + 1, f"V{span}", raw, strides=(1,))
    at = ends - span
    early = at.searchsorted(0)  # these would start before the bytes do
    at[:early] = 0
    loaded = windows[at].view(np.uint64).reshape(len(ends), -1)
    words = np.bitwise_xor(loaded.T, ZEROS, order="C")  # words x numerals; a digit is now its value
    for word, later in zip(words, range(span - 8, -1, -8)):
        word &= LAST_BYTES[LONGEST - later :].take(length, mode="clip")
    is_point = (words.view(np.uint8) == POINT).view(np.uint64)
    points, fraction = np.bitwise_count(is_point), np.negative(is_point, out=is_point)
    # The decimals close the point's gap. That leaves a 0, whose place the next word takes.
    change = words >> 8
    change ^= words
    change &= fraction
    words ^= change
    odd = ((words.view(np.uint8).max(axis=0) > 9).view(np.uint64) != 0) | (length > LONGEST)
    odd[:early] = True
    values, after = _eight_digits(words), np.bitwise_count(fraction) // 8
    digits, decimals, seen = values[0], after[0], points[0]
    for i in range(1, len(words)):
        odd |= digits >= 2**64 // 10**8
        digits *= np.uint32(10**8) - np.uint32(9 * 10**7) * points[i - 1]
        digits += values[i]
        decimals, seen = decimals + after[i] + 8 * seen - points[i - 1], seen + points[i]
    return digits, decimals.astype(np.int16), odd | (seen > 1) | (length <= seen)


def _eight_digits(word: Array) -> Array:
    """Join neighbouring digits, then pairs, then fours: each product adds one half to the other."""
    for kind, bits, base in ((np.uint16, 8, 10), (np.uint32, 16, 100), (np.uint64, 32, 10_000)):
        halves: Array = word.view(kind)
        halves *= kind((base << bits) + 1)
        halves >>= bits
    return word


def _places_off(near: Array, digits: Array, decimals: Array) -> tuple[Array, Array]:
    """How many last places each quotient lacks, by its remainder; and which are in doubt."""
    bits, fives = near.view(np.int64), FIVES.take(decimals, mode="clip")
    fraction, shift = bits & 2**52 - 1, 1075 - (bits >> 52) - decimals
    # Both terms overflow, but their small difference does not.
    remainder = (digits.view(np.int64) << shift) - (fraction + 2**52) * fives
    off = remainder.astype(float) / fives.astype(float)
    places = np.rint(off)
    is_close = (np.abs(off - places) > 0.499999) | (fraction < 4) | (fraction > 2**52 - 4)
    return places.astype(np.int64), (shift < 0) | is_close
