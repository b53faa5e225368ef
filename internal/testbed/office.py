"""Prints what openpyxl finds in a workbook, as the JSON of testbed.Sheet."""

import datetime
import json
import sys

import openpyxl
from openpyxl.utils.escape import unescape


def typed(cell):
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
    if isinstance(value, datetime.timedelta):
        return f"time:{value}"
    if cell.data_type == "s":
        return "text:" + unescape(value)
    if cell.data_type == "n":
        return f"number:{value:.15g}"
    # LibreOffice saves these constants as formulas.
    if value in ("=TRUE()", "=FALSE()"):
        return f"bool:{value == '=TRUE()'}"
    if cell.data_type == "f" and value.startswith("=#"):
        return "error:" + value[1:]
    kind = {"d": "date", "b": "bool", "e": "error", "f": "formula"}[cell.data_type]
    return f"{kind}:{value}"


def describe(cell):
    fill = cell.fill.fgColor.rgb[2:] if cell.fill.fill_type else ""
    return {"Value": typed(cell), "Format": cell.number_format, "Fill": fill}


def columns(sheet):
    lists = sheet.data_validations.dataValidation
    for group in sheet.column_dimensions.values():
        for index in range(group.min, min(group.max, sheet.max_column) + 1):
            below_header = sheet.cell(1, index).column_letter + "2"
            choices = "".join(v.formula1 for v in lists if below_header in v.sqref)
            yield {"Width": group.width, "Format": group.number_format, "Choices": choices}


path, outline = sys.argv[1], sys.argv[2] == "true"
sheets = [
    {"Name": sheet.title, "Dimension": sheet.calculate_dimension()}
    for sheet in openpyxl.load_workbook(path, read_only=True)
]
if not outline:
    for found, sheet in zip(sheets, openpyxl.load_workbook(path)):
        found["Frozen"] = sheet.freeze_panes
        found["Rows"] = [[describe(cell) for cell in row] for row in sheet.rows]
        found["Columns"] = list(columns(sheet))
json.dump(sheets, sys.stdout)
