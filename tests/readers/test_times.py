from datetime import UTC, datetime

import pytest
from babel.dates import format_datetime

from topictree.readers import Problem, ReadError, months

MOMENT = datetime(2024, 3, 15, 14, 30, tzinfo=UTC)


def table(*times):
    return "text\ttime\n" + "".join(f"ink\t{time}\n" for time in times)


@pytest.mark.parametrize(
    "spelling",
    [
        "2024-03-15T14:30:00Z",
        "2024-03-15 15:30:00+01:00",
        "2024-03-15 14:30:00 UTC",
        "2024/3/15 14:30",
        "2024年3月15日 14:30",
        "15.03.2024 14:30",
        "3/15/24 2:30\u202fPM",
        "15-03-2024, 14:30",
        "15/Mar/24 2:30 PM",
        "March 15th, 2024 at 2:30pm",
        "Fri, 15 Mar 2024 09:30:00 EST",
        "Fri Mar 15 2024 15:30:00 GMT+0100 (Central European Standard Time)",
        "2024-03-15 14:30:00.000 +0000 UTC",
        "2024-03-15 20:00:00 +0530 IST",
        "2024-03-15 22:30:00 +08:00 CST",
        "2024-03-15 11:30:00 -0300 -03",
        "2024/03/15 4:30:00 PM EET",
        "20240315143000",
        "1710513000",
        "1710513000000",
        "1710513000000000000",
        "45366.6041666667",
    ],
)
def test_usual_spellings(rows, spelling):
    assert rows("a.tsv", table(spelling))[0].time == MOMENT


@pytest.mark.parametrize(
    "spelling",
    [
        "soon",
        "14:30",
        "March 15",
        "15 de marzo",
        "15 marzo abril 2024",
        "12",
        "31/31/2024",
        "2024-02-30",
        "15 Mar 2024 14:30 IST",
        "9" * 60,
    ],
)
def test_what_is_not_a_date_is_refused_and_not_guessed(rows, spelling):
    [problem] = rows("a.tsv", table(spelling))
    assert isinstance(problem, Problem)
    assert repr(spelling) in problem.message


def test_an_empty_time_is_no_time(rows):
    assert [row.time for row in rows("a.tsv", table("", "NULL", "N/A"))] == [None] * 3


@pytest.mark.parametrize("spelling", ["01/02/2024", "24-03-15"])
def test_a_date_that_reads_two_ways_names_the_option(rows, spelling):
    with pytest.raises(ReadError, match=f"line 3: the date '{spelling}'.*--date-order"):
        rows("a.tsv", table("2024-01-01", spelling, "03/04/2024"))


@pytest.mark.parametrize(
    ("order", "date"), [("dmy", (2003, 2, 1)), ("mdy", (2003, 1, 2)), ("ymd", (2001, 2, 3))]
)
def test_the_option_settles_it(rows, order, date):
    assert rows("a.tsv", table("01/02/03"), date_order=order)[0].time == datetime(*date, tzinfo=UTC)


def test_a_later_row_settles_it_and_one_that_disagrees_is_reported(rows):
    first, _, last = rows("a.tsv", table("01/02/2024", "13/02/2024", "02/14/2024"))
    assert first.time.month == 2
    assert "in the order dmy" in last.message


def test_the_time_zone_applies_only_to_times_without_one(rows):
    found = rows("a.tsv", table("2024-03-15 15:30", "2024-03-15T14:30Z"), time_zone="Europe/Paris")
    assert [row.time for row in found] == [MOMENT, MOMENT]


@pytest.mark.parametrize(
    "spelling",
    [
        "15/Mär/24 2:30 PM",
        "15/Mrz/24 14:30",
        "Freitag, 15. März 2024 um 15:30 CET",
        "vie, 15 de marzo de 2024, 2:30 p. m.",
        "ven. 15 mars 2024 à 14:30",
        "sexta-feira, 15 de março de 2024 às 14:30",
        "15 mrt. 2024 15:30 +0100",
        "15 марта 2024 г., 14:30",
        "15/三月/24 2:30 下午",
        "2024년 3월 15일 오후 2:30",
    ],
)
def test_other_languages(rows, spelling):
    assert rows("a.tsv", table(spelling))[0].time == MOMENT


@pytest.mark.parametrize("language", months.LANGUAGES.split())
def test_every_month_of_every_language_as_jira_writes_it(rows, language):
    days = [datetime(2024, month, 9, 15, 4, tzinfo=UTC) for month in range(1, 13)]
    for pattern in "dd/MMM/yy h:mm a", "d MMMM y HH:mm":
        spellings = [format_datetime(day, pattern, locale=language) for day in days]
        found = rows("a.tsv", table(*spellings), date_order="dmy")
        assert [getattr(row, "time", row) for row in found] == days


def test_a_weekday_that_looks_like_a_month_is_not_taken_for_it(rows):
    found = rows("a.tsv", table("mar, 9 ene 2024", "mar. 9 janv. 2024", "9 GENNAIO 2024"))
    assert [row.time for row in found] == [datetime(2024, 1, 9, tzinfo=UTC)] * 3


@pytest.mark.parametrize(
    ("spelling", "zone", "hour"),
    [
        ("2024-07-01 12:00 CST", "Asia/Shanghai", 4),
        ("2024-07-01 12:00 CST", "America/Chicago", 18),
        ("2024-07-01 12:00 BST", "Europe/London", 11),
        ("2024-07-01 12:00 PST", "Asia/Manila", 4),
        ("1. Juli 2024 12:00 IST", "Europe/Dublin", 11),
    ],
)
def test_a_doubtful_name_of_a_zone_means_what_the_option_says(rows, spelling, zone, hour):
    assert rows("a.tsv", table(spelling), time_zone=zone)[0].time.hour == hour
    if "PST" not in spelling:
        assert "several zones; give --time-zone" in rows("a.tsv", table(spelling))[0].message


def test_a_month_that_two_languages_have_is_settled_or_asked_about(rows):
    with pytest.raises(ReadError, match=r"line 2: .*--date-language cs or hr or pl"):
        rows("a.tsv", table("9 lis 2024", "10 lis 2024"))
    assert rows("a.tsv", table("9 lis 2024"), date_language="hr")[0].time.month == 10
    assert rows("a.tsv", table("9 lis 2024", "9 ruj 2024"))[0].time.month == 10
    assert rows("a.tsv", table("9 gru 2024", "9 lis 2024"))[1].time.month == 11


@pytest.mark.parametrize("names", [("Day", "Hour"), ("Hour", "Day")])
def test_a_date_and_a_time_of_day_in_two_columns(rows, names):
    options = {"time_field": names[0], "clock_field": names[1]}
    content = "text,Day,Hour\nink,15/03/2024,2:30 PM\nlid,2024-03-15 00:00:00,14:30\njam,,\n"
    assert [row.time for row in rows("a.csv", content, **options)] == [MOMENT, MOMENT, None]
    assert "--time for each" in rows("a.csv", content, time_field="Hour")[0].message
