"""The report of a span: its figures, titles and punctuality, as a page, a workbook and a command's table."""
