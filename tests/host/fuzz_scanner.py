"""Coverage-guided fuzzing of the scanner. It needs `pip install atheris`; from the top folder:

python -m tests.host.fuzz_scanner -max_total_time=600 -max_len=300
"""

import sys

import atheris

with atheris.instrument_imports(include=["mdx_checks"]):
    from tests.host.invariants import PIECES, check_scan


def one_input(data):
    """The upper half of the bytes stand for pieces of syntax, so that mutations keep them whole."""
    check_scan("".join(PIECES[byte % len(PIECES)] if byte > 127 else chr(byte) for byte in data))


if __name__ == "__main__":
    atheris.Setup(sys.argv, one_input)
    atheris.Fuzz()
