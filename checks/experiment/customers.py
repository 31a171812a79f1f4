"""Read the credit-card churn table, and encode it as the paper describes."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphs.disk import read_bytes
from graphs.errors import InputError, located, shown

_LABEL = "Attrition_Flag"
_RATIO = "Avg_Utilization_Ratio"
_NUMERIC = (
    *("Customer_Age", "Dependent_count", "Months_on_book", "Total_Relationship_Count"),
    *("Months_Inactive_12_mon", "Contacts_Count_12_mon", "Credit_Limit", "Total_Revolving_Bal"),
    *("Avg_Open_To_Buy", "Total_Amt_Chng_Q4_Q1", "Total_Trans_Amt", "Total_Trans_Ct"),
    *("Total_Ct_Chng_Q4_Q1", _RATIO),
)
# One column each, which holds the value's position in the list.
_RANKED = {
    _LABEL: ("Existing Customer", "Attrited Customer"),
    "Gender": ("F", "M"),
    "Education_Level": (
        *("Uneducated", "High School", "College"),
        *("Graduate", "Post-Graduate", "Doctorate"),
    ),
    "Income_Category": ("Less than $40K", "$40K - $60K", "$60K - $80K", "$80K - $120K", "$120K +"),
}
# One column of 0 or 1 for each value but the first.
_ONE_HOT = {
    "Marital_Status": ("Divorced", "Married", "Single"),
    "Card_Category": ("Blue", "Gold", "Platinum", "Silver"),
}
_COLUMNS = (*_RANKED, *_ONE_HOT, *_NUMERIC)
_MAY_BE_UNKNOWN = ("Education_Level", "Income_Category", "Marital_Status")
_FEWEST_ROWS = 5
_LARGEST = 1e12

_Row = tuple[int, dict[str, str]]  # a line number, and the cell in each column that is used


class Customers(NamedTuple):
    """The complete rows: 22 inputs each, and 1 for a customer who left."""

    inputs: NDArray[np.float64]
    churned: NDArray[np.int64]
    dropped: int


def read_customers(path: Path) -> Customers:
    """Columns are found by name, and rows with an unknown category are dropped."""
    with located(path):
        rows = list(_rows(read_bytes(path).decode("utf-8-sig", errors="replace")))
        # This column lies in 0..1, so a comma in it cannot be a separator of thousands.
        mark = "," if any("," in cells[_RATIO] for _, cells in rows) else "."
        encoded = (_encoded(row, mark) for row in rows)
        complete = [values for values in encoded if values is not None]
        if len(complete) < _FEWEST_ROWS:
            raise InputError(
                f"it has {len(complete)} complete rows, and {_FEWEST_ROWS} are needed; a row is "
                f"dropped if any of {', '.join(_MAY_BE_UNKNOWN)} is Unknown or empty"
            )
        table = np.array(complete)
        if np.ptp(table[:, 0]) == 0:
            raise InputError(f"every complete row has the same {_LABEL}")
    return Customers(table[:, 1:], table[:, 0].astype(np.int64), len(rows) - len(complete))


def _plain(text: str) -> str:
    """Letter case, spaces and underscores do not matter."""
    return "".join(text.replace("_", "").split()).casefold()


def _rows(text: str) -> Iterator[_Row]:
    lines = io.StringIO(text, newline=None).readlines()
    start, delimiter = _find_header(lines)
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    try:
        header = [_plain(name) for name in next(reader)]
        places = {name: _place(header, name) for name in _COLUMNS}
        width = len(list(filter(None, header)))
        for cells in reader:
            line = start + reader.line_num
            if not any(map(str.strip, cells)):
                continue
            if len(cells) < max(width, 1 + max(places.values())) or any(cells[len(header) :]):
                raise InputError(f"line {line} has {len(cells)} cells, the header {len(header)}")
            yield line, {name: cells[place].strip() for name, place in places.items()}
    except csv.Error as error:
        raise InputError(f"line {start + reader.line_num}: {error}") from None


def _find_header(lines: list[str]) -> tuple[int, str]:
    """The first line in which some delimiter sets apart two of the names, and that delimiter."""
    names = set(map(_plain, _COLUMNS))
    for index, line in enumerate(lines[:100]):
        for delimiter in ",;\t|":
            if len(names.intersection(_plain(c).strip('"') for c in line.split(delimiter))) > 1:
                return index, delimiter
    raise InputError(f"found no header with {_LABEL}; is this the churn table, as UTF-8 CSV?")


def _place(header: list[str], name: str) -> int:
    count = header.count(_plain(name))
    if count != 1:
        raise InputError(f"the column {name} {'is there twice' if count else 'is missing'}")
    return header.index(_plain(name))


def _encoded(row: _Row, mark: str) -> list[float] | None:
    """The label and the inputs, or None if the row is well formed but incomplete."""
    line, cells = row
    unknown = {name for name in _MAY_BE_UNKNOWN if _plain(cells[name]) in ("unknown", "")}
    values: list[float] = []
    for name in (name for name in _COLUMNS if name not in unknown):
        with located(f"line {line}, column {name}"):
            if name in _RANKED:
                values.append(_position(cells[name], _RANKED[name]))
            elif name in _ONE_HOT:
                position = _position(cells[name], _ONE_HOT[name])
                values += [position == other for other in range(1, len(_ONE_HOT[name]))]
            else:
                values.append(_number(cells[name], mark))
    return None if unknown else values


def _position(cell: str, levels: tuple[str, ...]) -> int:
    try:
        return list(map(_plain, levels)).index(_plain(cell))
    except ValueError:
        raise InputError(f"{shown(cell)} is none of {', '.join(levels)}") from None


def _number(cell: str, mark: str) -> float:
    if not re.fullmatch(rf"[+-]?([0-9]+([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][+-]?[0-9]+)?", cell):
        raise InputError(
            f"{shown(cell)} is not a plain number such as 1234{mark}5 "
            f"(the decimal mark is that of {_RATIO})"
        )
    value = float(cell.replace(",", "."))
    if abs(value) > _LARGEST:
        raise InputError(f"{shown(cell)} is past the limit of {_LARGEST:g}")
    return value
