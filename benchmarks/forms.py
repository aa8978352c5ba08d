"""How much of a catalogue that only its search form reaches is found from five seeds: python -m benchmarks.forms"""

import random
import tempfile
from pathlib import Path

from tests.support.catalogues import FORM, RECORD_FIELDS, Catalogue, make_records
from tests.support.servers import Site
from tests.support.user import User

RECORDS, BUDGET, DRAWS = 5000, 750, 3


def main() -> None:
    records = make_records(RECORDS)
    for draw in range(DRAWS):
        site = Site({"/index.html": FORM, "/robots.txt": ""}, fallback=Catalogue(records))
        with tempfile.TemporaryDirectory() as folder:
            user = User(Path(folder))
            seeds = user.seeds(RECORD_FIELDS, random.Random(draw).sample(records, 5))
            user.crawl(
                site, seeds=seeds, forms="true", settings={"CLOSESPIDER_PAGECOUNT": BUDGET, "DOWNLOAD_TIMEOUT": 15}
            )
            table = user.table()
        site.close()
        right = len(table & set(records))
        print(f"{right / RECORDS:.1%} of the records and {len(table) - right} wrong rows in {len(site.paths)} fetches")


if __name__ == "__main__":
    main()
