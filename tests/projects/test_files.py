import pytest

from hodl.course.projects import read_table, unused_name
from hodl.errors import HodlError

ROWS = [["Café, please", "NA"], ['a "big" one', "007"], ["two\nlines; here", "null"]]
CLEAN = 'text,label\n"Café, please",NA\n"a ""big"" one",007\n"two\nlines; here",null\n'
EXCEL = 'Text;Label;;\r\nCafé, please;NA;;\r\n;;;\r\n"a ""big"" one";007\r\n"two\nlines; here";null'


def read(tmp_path, content):
    (tmp_path / "data.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(tmp_path / "data.csv", said="text", kind="label")


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace(" ", "\xa0"),
        EXCEL.encode("cp1252"),
        "sep=;\n" + EXCEL,
        "My texts, by label\n\n" + CLEAN.replace("NA\n", " NA \n\ntext,label\n"),
        ',label,text\n0,NA,"Café, please"\n1,007,a "big" one\n2,null,"two\nlines; here"\n3,,\n',
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, content):
    frame = read(tmp_path, content)
    assert (list(frame), frame.to_numpy().tolist()) == (["said", "kind"], ROWS)


def test_a_tsv_may_have_stray_quotes(tmp_path):
    frame = read(tmp_path, 'text\tlabel\n"Great" film\tgood\n"no end\tbad\n')
    assert frame["said"].tolist() == ['"Great" film', '"no end']


@pytest.mark.parametrize(
    "content, says",
    [
        ("\n", "empty"),
        ("text,label\n\n", "no rows"),
        ("text;topic\na;b\n", "line 1: no columns have the heading 'label'.*'text', 'topic'"),
        ("Notes\nreview;stars\na, b, c;d\n", "line 2: no columns.*'review', 'stars'"),
        ("text,label,label\na,b,c\n", "2 columns have the heading 'label'"),
        ("text,label\na,b\nwell, no,b\n", "line 3: the row has more cells"),
        ("text,label,,\nwell, no,b,\n", "line 2: the row has more cells"),
        ("text,label\na,b\nc\n", "line 3: the column 'label' is empty"),
        ('text,label\n"a,b\nc,d\n', "line 2: a cell opens with a quote"),
        ("text,label\n你好吗,问候\n".encode("gbk"), "not UTF-8"),
        (b"PK\x03\x04", "workbook"),
    ],
)
def test_a_fault_is_named(tmp_path, content, says):
    with pytest.raises(HodlError, match=says):
        read(tmp_path, content)


def test_wrong_arguments_are_named(tmp_path):
    read(tmp_path, CLEAN)
    with pytest.raises(HodlError, match="no file .*none.csv"):
        read_table(tmp_path / "none.csv", text="text")
    with pytest.raises(HodlError, match="different columns"):
        read_table(tmp_path / "data.csv", source="text", target="Text")
    with pytest.raises(HodlError, match="heading as text"):
        read_table(tmp_path / "data.csv", text=1)


def test_an_unused_name_replaces_nothing(tmp_path):
    for name in ["model.keras", "model_2.keras", "model_3.keras"]:
        assert unused_name(tmp_path / "model.keras") == tmp_path / name
        (tmp_path / name).touch()
