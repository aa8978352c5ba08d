"""The feed (-O) gets the table as it stands when the crawl ends. A failed run leaves an earlier file as it was."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import IO, Any
from xml.etree import ElementTree
from xml.sax.xmlreader import AttributesImpl

from scrapy import Spider
from scrapy.exporters import CsvItemExporter, XmlItemExporter
from scrapy.extensions.feedexport import FeedExporter, FileFeedStorage

from dipre_spider.errors import DipreError
from dipre_spider.outfiles import replacing, spreadsheet_safe

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # XML 1.0 has no way to write these


class TableFeed(FeedExporter):
    """Takes rows from `write` alone, so pages never reach it."""

    _written = False

    async def item_scraped(self, item: Any, spider: Spider) -> None:
        pass

    async def write(self, columns: Sequence[str], rows: Iterable[Mapping[str, Any]], spider: Spider) -> None:
        for slot in self.slots:
            slot.feed_options["fields"] = slot.feed_options["fields"] or (columns if slot.format == "csv" else None)
            if slot.store_empty and slot.feed_options["mode"] != "create":
                await slot.start_exporting()  # with no rows, Scrapy would do it where a failure goes unheard
        try:
            for row in rows:
                await super().item_scraped(row, spider)
        except UnicodeEncodeError as error:
            raise DipreError(f"The feed's encoding, {error.encoding}, lacks {error.object[error.start]!r}.") from None
        self._written = True

    async def close_spider(self, spider: Spider) -> None:
        if self._written:
            await super().close_spider(spider)
            return
        for slot in self.slots:
            if slot.file and isinstance(slot.storage, AtomicFileStorage):
                slot.storage.discard()


class AtomicFileStorage(FileFeedStorage):
    """Writes beside the file, and takes its place only when whole."""

    def open(self, spider: Spider) -> IO[bytes]:
        self._stack = ExitStack()
        if self.write_mode != "wb":
            return super().open(spider)
        return self._stack.enter_context(replacing(Path(self.path)))

    def store(self, file: IO[bytes]) -> None:
        self._stack.close()
        file.close()

    def discard(self) -> None:
        with suppress(InterruptedError), self._stack:
            raise InterruptedError  # on any error, `replacing` deletes its draft


class SpreadsheetSafeCsvExporter(CsvItemExporter):
    """Starts a new file with a BOM, without which Excel misreads UTF-8, and always with its header."""

    def start_exporting(self) -> None:
        is_new = not self.stream.seekable() or not self.stream.tell()
        if is_new and self.stream.seekable() and self.encoding == "utf-8":
            self.stream.write("\ufeff")
        if is_new and self.include_headers_line and self.fields_to_export:
            self._write_headers_and_set_fields_to_export({})
        self._headers_not_written = False

    def _build_row(self, values: Iterable[Any]) -> Iterable[Any]:
        return map(spreadsheet_safe, values)


class WellFormedXmlExporter(XmlItemExporter):
    """A field whose name cannot be an element's is written as <field name="...">."""

    def _export_xml_field(self, name: str, serialized_value: Any, depth: int) -> None:
        tag, attributes = (name, {}) if _is_xml_name(name) else ("field", {"name": _NOT_XML.sub("\ufffd", name)})
        self._beautify_indent(depth)
        self.xg.startElement(tag, AttributesImpl(attributes))
        self.xg.characters("" if serialized_value is None else _NOT_XML.sub("\ufffd", str(serialized_value)))
        self.xg.endElement(tag)
        self._beautify_newline()


@cache
def _is_xml_name(name: str) -> bool:
    try:
        return ElementTree.fromstring(f"<{name}/>").tag == name
    except ElementTree.ParseError:
        return False
