"""Random programs in the translatable subset, written to meet the places where C++ differs.

Python can go on where the C++ must fail, so the text that Python runs watches for that. The text
that is translated has plain parentheses in place of these marks:

- «x» stops Python if x is past 64 bits or NaN. The C++ must then fail too.
- ⟦x⟧ notes that x may need what the C++ lacks, such as Unicode's tables. The C++ may then fail.
"""

from random_programs.batches import Report, run_batch

__all__ = ["Report", "run_batch"]
