# SPDX-License-Identifier: GPL-2.0-only
"""A workbook written by hand, with the forms of XML that openpyxl never makes."""
import zipfile

TYPES = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def relationships(*targets):
    return "<Relationships>" + "".join(
        f'<Relationship Id="{kind}" Type="{TYPES}/{kind}" Target="{target}"/>'
        for kind, target in targets) + "</Relationships>"


def inline(text):
    return f'<x:c t="inlineStr"><x:is><x:t>{text}</x:t></x:is></x:c>'


def parts():
    header = "".join(map(inline, ["Rack", "U", "Name", "Port"] * 2))
    return {
        "_rels/.rels": relationships(("officeDocument", "/xl/book.xml")),
        "xl/_rels/book.xml.rels": relationships(("worksheet", "../xl/1.xml"),
                                                ("sharedStrings", "s.xml")),
        "xl/book.xml": '<workbook><sheets><sheet name="PTP" r:id="worksheet"/></sheets></workbook>',
        "xl/s.xml": "<sst><si><t>R_x000D_1</t></si><si><r><t>no</t></r><r><rPr><b/></rPr>"
                    "<t>de1</t></r><rPh><t>noodo</t></rPh></si></sst>",
        "xl/1.xml": f"<x:worksheet><x:sheetData><x:row>{header}</x:row><x:row r='9'>"
                    "<x:c r='A9' t='s'><x:v>0</x:v></x:c><x:c><x:v>3.0</x:v></x:c>"
                    "<x:c t='s'><x:v>1</x:v></x:c><x:c><x:v>1E0</x:v></x:c>"
                    f"{inline('R2')}<x:c r='F9'><x:v>25</x:v></x:c>"
                    "<x:c t='str'><x:f>\"leaf\"&amp;1</x:f><x:v>leaf1</x:v></x:c>"
                    "<x:c><x:f>3+4</x:f><x:v>7</x:v></x:c><x:c r='K9' s='2'/></x:row>"
                    "</x:sheetData><x:mergeCells><x:mergeCell ref='A9:A12'/></x:mergeCells>"
                    "</x:worksheet>",
    }


def write_parts(path, contents, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return path
