0<worksheet><sheetData>
<row><c t="s"><v>0</v></c><c t="s"><v>1</v></c><c t="s"><v>2</v></c></row>
<row><c s="1"><v>45000</v></c><c s="2"><v>0.25</v></c><c t="s"><v>3</v></c></row>
<row><c s="3"><v>45001.5</v></c><c s="2"><v>0.5</v></c><c t="s"><v>2</v></c></row>
</sheetData></worksheet>
~<sst><si><t>day</t></si><si><r><t>sh</t></r><r><t>are</t></r><rPh><t>x</t></rPh></si><si><t>y</t></si><si><t xml:space="preserve">a_x000D_ </t></si></sst>
~<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[$-409]yyyy\-mm&quot;d&quot;;@"/><numFmt numFmtId="165" formatCode="[Red]0.0%"/></numFmts>
<cellXfs><xf/><xf numFmtId="164"/><xf numFmtId="165"/><xf numFmtId="20"/></cellXfs></styleSheet>
~<workbook xmlns:r="r"><workbookPr date1904="1"/><sheets><sheet name="Old" sheetId="2" state="hidden" r:id="id1"/><sheet name="Data" sheetId="1" r:id="id1"/></sheets></workbook>
~<Relationships><Relationship Id="id1" Target="/xl/worksheets/sheet1.xml" Type="x/worksheet"/>
<Relationship Id="a" Target="../xl/sharedStrings.xml" Type="x/sharedStrings"/><Relationship Id="b" Target="styles.xml" Type="x/styles"/></Relationships>
