import numpy as np
import pytest

from nndl_cards import InputError
from nndl_cards.core.errors import check_number, check_whole


@pytest.mark.filterwarnings("error")
def test_numpys_numbers_come_back_as_plain_ones():
    assert repr(check_number("eta", np.float32(0.5))) == "0.5"
    assert repr(check_whole("epochs", np.uint8(3))) == "3"


@pytest.mark.parametrize("value", [np.nan, np.inf, 10**400, -1, True, "1", None], ids=range(7))
def test_what_is_no_finite_number_in_range_is_refused_by_name(value):
    with pytest.raises(InputError, match="eta must be a number of at least 0"):
        check_number("eta", value)
