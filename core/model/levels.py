"""Levels, which are the two values of a 16-bit or float image that become black and white, and the loss without them."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Context

from msgspec import Struct

from .language import Text, join_texts, tr_lazy

Levels = tuple[float, float]

_MAX_8_BIT = 255
_FLAT_SPAN = 32  # An image that spans fewer of the 256 levels is nearly flat.
_MAX_CLIPPED_SHARE = 0.1  # Resampling leaves values a little below zero, and those are no loss.
_SHOWN_DIGITS = 6


class ValueRange(Struct, frozen=True, kw_only=True, array_like=True, gc=False):
    """Where the finite values of a 16-bit or float image lie. Each pair is a lowest and a highest value.

    `usual` leaves out the darkest and the brightest thousandth and any no-data value, so that hot pixels and a border
    hide nothing. `plain` is what `usual` becomes when no levels are chosen, and `fits_8_bits` says that this
    changes no value.
    """

    whole: Levels
    usual: Levels
    plain: tuple[int, int]
    fits_8_bits: bool

    def stored(self, levels: Levels | None) -> tuple[int, int]:
        """What `usual` becomes in 8 bits."""
        if levels is None:
            return self.plain
        black, white = levels
        low, high = (
            round((min(max(value, black), white) - black) / (white - black) * _MAX_8_BIT) for value in self.usual
        )
        return low, high

    def describe_loss(self, levels: Levels | None) -> Text | None:
        """The range and what becomes of it, if that is nearly flat, or if much is clipped that nobody chose to clip."""
        low, high = self.usual
        if low == high or (levels is None and self.fits_8_bits):
            return None
        stored_low, stored_high = self.stored(levels)
        if stored_high - stored_low < _FLAT_SPAN:
            loss = tr_lazy(
                "They are stored as {low} to {high}, which is nearly flat.", low=stored_low, high=stored_high
            )
        elif levels is None and -low > _MAX_CLIPPED_SHARE * (high - low):
            loss = tr_lazy("Those below 0 are all stored as black.")
        else:
            return None
        return join_texts(self._describe(), loss)

    def _describe(self) -> Text:
        low, high = _rounded_outwards(self.whole)
        usual_low, usual_high = _rounded_outwards(self.usual)
        has_outliers = high - low > 2 * (usual_high - usual_low)
        if not has_outliers:
            return tr_lazy("Its values run from {low} to {high}.", low=show_level(low), high=show_level(high))
        return tr_lazy(
            "Its values run from {low} to {high}, and nearly all from {usual_low} to {usual_high}.",
            low=show_level(low),
            high=show_level(high),
            usual_low=show_level(usual_low),
            usual_high=show_level(usual_high),
        )


def show_level(level: float) -> str:
    """The shortest text that reads back as this very number."""
    return repr(float(level)).removesuffix(".0")


def _rounded(level: float, rounding: str) -> float:
    if level.is_integer():
        return level
    return float(Context(prec=_SHOWN_DIGITS, rounding=rounding).create_decimal(repr(level)))


def _rounded_outwards(levels: Levels) -> Levels:
    return _rounded(levels[0], ROUND_FLOOR), _rounded(levels[1], ROUND_CEILING)


def levels_covering(low: float, high: float) -> Levels | None:
    """Levels of a few digits that clip no value of this range. None if there are no two values to tell apart."""
    return _rounded_outwards((low, high)) if low < high else None
