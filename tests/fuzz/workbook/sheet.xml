0<worksheet><cols><col min="2" max="2" hidden="1"/></cols><sheetData>
<row r="1"><c r="A1" t="str"><v>A_x0020_title</v></c></row>
<row r="3"><c r="B3" t="s"><v>0</v></c><c t="str"><v>day</v></c><c t="inlineStr"><is><r><t>y</t></r></is></c></row>
<row><c r="B4"><v>1.5</v></c><c s="1"><v>45000.25</v></c><c t="b"><v>1</v></c></row>
<row><c r="B5"><f>B4+1</f><v>2.5</v></c><c t="d"><v>2023-03-16T00:00:00</v></c></row>
<row hidden="1"><c r="B6"><v>4</v></c><c s="1"><v>59</v></c><c t="b"><v>0</v></c><c r="F6" t="e"><v>#N/A</v></c></row>
<row><c r="B7"><f>SUM(B4:B6)</f><v>8</v></c></row>
</sheetData><mergeCells><mergeCell ref="D4:D5"/></mergeCells></worksheet>
