"""parse.py XLSX ROWS: prints the seconds that python-calamine takes to parse the first sheet."""

import sys
import time

from python_calamine import CalamineWorkbook

start = time.perf_counter()
rows = CalamineWorkbook.from_path(sys.argv[1]).get_sheet_by_index(0).to_python()
print(time.perf_counter() - start)
assert len(rows) == int(sys.argv[2]), len(rows)
