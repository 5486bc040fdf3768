"""Reads lines of "METHOD INPUT", and prints the check characters that python-stdnum computes."""

import sys

from stdnum import damm, ean, isbn, isin, iso6346, iso11649, lei, luhn, verhoeff
from stdnum.ch import esr
from stdnum.iso7064 import mod_11_2, mod_11_10, mod_37_36, mod_97_10
from stdnum.md import idno


def find_valid_digits(is_valid):
    """Returns the two digits from 02 to 98 that a validator accepts."""
    return next(digits for digits in (f"{value:02d}" for value in range(2, 99)) if is_valid(digits))


def compute_belgian(number):
    """stdnum 1.18 has no structured communication, so this takes only its remainder."""
    return f"{mod_97_10.checksum(number) or 97:02d}"


def compute_finnish(number):
    """stdnum has no Finnish reference. Moldova's IDNO has its weights 7, 3, 1, but from the left."""
    return str(-int(idno.calc_check_digit(number[::-1])) % 10)


METHODS = {
    "luhn": luhn.calc_check_digit,
    "gs1": ean.calc_check_digit,
    "mod97": mod_97_10.calc_check_digits,
    "damm": damm.calc_check_digit,
    "verhoeff": verhoeff.calc_check_digit,
    "mod11_2": mod_11_2.calc_check_digit,
    "mod11_10": mod_11_10.calc_check_digit,
    "mod37_36": mod_37_36.calc_check_digit,
    "isbn10": lambda number: next(check for check in "0123456789X" if isbn.is_valid(number + check)),
    "iso6346": iso6346.calc_check_digit,
    "isin": isin.calc_check_digit,
    "lei": lambda number: find_valid_digits(lambda digits: lei.is_valid(number + digits)),
    "swiss_qr": esr.calc_check_digit,
    "belgian": compute_belgian,
    "finnish": compute_finnish,
    "rf": lambda number: find_valid_digits(lambda digits: iso11649.is_valid("RF" + digits + number)),
}

for line in sys.stdin:
    method, text = line.split()
    print(METHODS[method](text))
