"""Random programs in the translatable subset, aimed at the places where C++ differs.

In some cases Python goes on where the C++ must fail. Two marks in a program find those cases when
Python runs it. In the text that is translated, the marks become plain parentheses.

- «x» stops Python if x is past 64 bits or NaN. The C++ must then fail too.
- ⟦x⟧ notes that x may need what the C++ lacks, such as Unicode's tables. The C++ may then fail.
"""

from random_programs.batches import Report, run_batch

__all__ = ["Report", "run_batch"]
