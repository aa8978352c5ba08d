"""Units and currencies. Pint is slow to load, so it is asked only when two different units meet."""

import re
import unicodedata
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any

_CURRENCIES = {
    **{code: code for code in "USD EUR GBP CNY JPY CHF CAD AUD HKD INR".split()},
    "US$": "USD",
    "HK$": "HKD",
    "€": "EUR",
    "£": "GBP",
    "₹": "INR",
    "RMB": "CNY",
    "元": "CNY",
    "円": "JPY",
    "$": "$",
    "¥": "¥",
    "￥": "¥",
}
_SHARED_SIGNS = {"$": {"USD", "CAD", "AUD", "HKD"}, "¥": {"CNY", "JPY"}}
_SPELLINGS = {
    "oC": "°C",
    "C": "°C",
    "F": "°F",
    "degC": "°C",
    "degF": "°F",
    "lbs": "lb",
    "μg": "ug",
    "μm": "um",
    "摄氏度": "°C",
    "克": "g",
    "千克": "kg",
    "公斤": "kg",
    "吨": "t",
    "米": "m",
    "厘米": "cm",
    "毫米": "mm",
    "千米": "km",
    "公里": "km",
    "升": "L",
    "毫升": "mL",
    "分钟": "min",
    "小时": "h",
    "秒": "s",
}
_COMMON = frozenset(
    "°C °F K mg ug g kg t lb oz nm um mm cm m km in ft mi mL ml L l s min h Pa kPa MPa bar atm mmHg psi J kJ W kW "
    "V mA Hz kHz MHz GHz mol km/h m/s mph g/mol g/mL g/L g/cm3 kg/m3 kJ/mol m2 km2 m3 cm3".split()
)

CURRENCY = "|".join(sorted(map(re.escape, _CURRENCIES), key=len, reverse=True))
UNIT = "|".join(
    [
        r"[°º]\s?[CF]|℃|℉",
        *sorted((name for name in _SPELLINGS if not name.isascii()), key=len, reverse=True),
        r"[A-Za-zµμ]{1,12}[23²³]?(?:/[A-Za-z]{1,6}[23²³]?)?(?![A-Za-z])",
    ]
)


def currency_of(sign: str) -> str:
    return _CURRENCIES.get(sign, "")


def same_currency(first: str, second: str) -> bool:
    """A bare number or a shared sign could be either."""
    shared = second in _SHARED_SIGNS.get(first, ()) or first in _SHARED_SIGNS.get(second, ())
    return first == second or not first or not second or shared


def _plain(unit: str) -> str:
    unit = unicodedata.normalize("NFKC", unit).replace(" ", "")
    return _SPELLINGS.get(unit, unit)


def is_unit(unit: str) -> bool:
    """Whether this is one of the units that can hardly be anything else."""
    return _plain(unit) in _COMMON


def unit_in_heading(text: str) -> str:
    """The unit in "Melting point (°C)", "mp / K" or "Mass in kg"."""
    found = re.search(rf"(?:[(\[/,]|\bin)\s*({UNIT})\s*[)\]]?\s*:?$", unicodedata.normalize("NFKC", text).strip())
    return found[1] if found and is_unit(found[1]) else ""


@cache
def _registry() -> Any:
    from pint import UnitRegistry

    return UnitRegistry(non_int_type=Decimal)


@lru_cache(maxsize=1024)
def conversion(unit: str, wanted: str) -> tuple[Decimal, Decimal] | None:
    """The factor and offset that take a value from one unit to the other, if they measure the same thing."""
    names = [re.sub(r"(?<=[a-z])([23])", r"**\1", _plain(name)) for name in (unit, wanted)]
    if names[0] == names[1]:
        return Decimal(1), Decimal(0)
    try:
        zero, one = (_registry().Quantity(Decimal(n), names[0]).to(names[1]).magnitude for n in (0, 1))
    except Exception:  # noqa: BLE001 - pint's parser raises all kinds of errors for a word that is no unit
        return None
    return Decimal(f"{one - zero:.12g}"), Decimal(zero)
