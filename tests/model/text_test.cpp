#include "gpucheck/model/text.hpp"

#include "support/catch.hpp"

using namespace gpucheck;

TEST_CASE("printable keeps valid text and escapes the rest", "[model]") {
  CHECK(printable("Radeon™ \"Pro\" 日本") == "Radeon™ \"Pro\" 日本");
  CHECK(printable("a\x1b[2Jb\n") == "a\\x1b[2Jb\\x0a");
  CHECK(printable("\xff\xc3") == "\\xff\\xc3");
  CHECK(printable("\xc2\x9b") == "\\xc2\\x9b");           // the one-character CSI
  CHECK(printable("\xe0\x80\xaf") == "\\xe0\\x80\\xaf");  // overlong
  CHECK(printable("\xed\xa0\x80") == "\\xed\\xa0\\x80");  // a surrogate
}

TEST_CASE("a word for PowerShell is quoted where it would be expanded or split", "[model]") {
  CHECK(powershell_word("train.py") == "train.py");
  CHECK(powershell_word("my $HOME") == "'my $HOME'");
  CHECK(powershell_word("it's") == "'it''s'");
}

TEST_CASE("shortened counts characters and never cuts one in two", "[model]") {
  CHECK(shortened("äöüäöü", 6) == "äöüäöü");
  CHECK(shortened("äöüäöü", 5) == "äö...");
  CHECK(shortened("äöüäöü", 2) == "..");
}

TEST_CASE("widths are a terminal's columns, of which a CJK character takes two", "[model]") {
  CHECK(display_width("") == 0);
  CHECK(display_width("Radeon™ ä") == 9);
  CHECK(display_width("摩尔线程 S80") == 12);
  CHECK(display_width("그래픽\U0001F600") == 8);
  CHECK(shortened("摩尔线程", 8) == "摩尔线程");
  CHECK(shortened("摩尔线程", 7) == "摩尔...");
  CHECK(shortened("摩尔线程", 6) == "摩...");
}

TEST_CASE("text is UTF-8 unless a byte order mark says that it is UTF-16", "[model]") {
  using namespace std::string_view_literals;
  CHECK(decoded_text("").empty());
  CHECK(decoded_text("\xEF\xBB\xBFä") == "ä");
  CHECK(decoded_text("\xFF\xFE\xE4\0\x3D\xD8\x80\xDE"sv) == "ä\U0001F680");
  CHECK(decoded_text("\xFE\xFF\0\xE4\xD8\x3D\xDE\x80"sv) == "ä\U0001F680");
  CHECK_THROWS_WITH(decoded_text("-\0w\0"sv), kNotText);
  CHECK_THROWS_WITH(decoded_text("caf\xE9"), kNotText);
  CHECK_THROWS_WITH(decoded_text("\xFF\xFE-\0w"sv), has_text("not valid UTF-16"));
  CHECK_THROWS_WITH(decoded_text("\xFF\xFE\x3D\xD8"sv), has_text("not valid UTF-16"));
}
