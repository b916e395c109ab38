"""Prints the made-up export of support tickets that the manual's examples read."""

import csv
import random
import sys
from datetime import datetime, timedelta

# For each area: what its tickets may mention, and for each of its subjects, what they complain of.
AREAS = {
    "my account|our account admin|the security settings|my user profile|account access": [
        "forgot my password|the password reset link has expired|no reset email arrives"
        "|my new password is rejected|locked out after a password reset",
        "the verification code never arrives|lost the phone with my authenticator"
        "|the authenticator code is invalid|backup codes fail verification|no SMS code on my phone",
    ],
    "our subscription|the billing page|last month's payment|the billing team|our annual plan": [
        "my card was charged twice|please refund the duplicate charge|the refund is not on my card"
        "|the bank shows a double charge|charged after cancelling, and want a refund",
        "the invoice lacks our VAT number|need a copy of the invoice|the invoice tax is wrong"
        "|change the company name on invoices|the VAT receipt is missing",
    ],
    "my order|the last delivery|the parcel|shipping to our office|the warehouse order": [
        "tracking has not moved for days|the courier never came|the tracking number is unknown"
        "|the courier says it is delayed|late again, with no tracking",
        "the box arrived crushed|the screen is cracked and broken|please replace the broken item"
        "|the item was damaged in its box|photos of the damaged box are attached",
    ],
}
OUTAGE = (
    "the sync service|our API integration|the webhook endpoint",
    "requests time out with a gateway error|the gateway returns error 502|sync fails with a timeout"
    "|every request gets a timeout error|the status page hides the gateway outage",
)
QUEUES = dict(zip(AREAS, ["Accounts", "Billing", "Delivery"], strict=True))
COUNT = 1200


def write(file):
    """Twenty tickets a day, of which every other one on the last two days is about an outage."""
    generator = random.Random(0)
    subjects = [(area, subject) for area, within in AREAS.items() for subject in within]
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["id", "time", "source", "subject", "body", "priority", "queue"])
    for number in range(COUNT):
        area, subject = (
            OUTAGE if number >= COUNT - 40 and number % 2 else generator.choice(subjects)
        )
        title, *complaints = map(str.capitalize, generator.sample(subject.split("|"), 3))
        places = " and ".join(generator.sample(area.split("|"), 2))
        writer.writerow(
            [
                f"T-{1001 + number}",
                datetime(2024, 3, 1) + timedelta(minutes=72 * number),
                generator.choice(["email", "chat", "web"]),
                title,
                f"{'. '.join(complaints)}. This is about {places}. Kind regards",
                generator.choice(["low", "normal", "high"]),
                QUEUES.get(area, "") if number % 3 else "",
            ]
        )


if __name__ == "__main__":
    write(sys.stdout)
