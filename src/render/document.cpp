#include "document.hpp"

namespace gpucheck::render {

Cell state_cell(State state) {
  if (state == State::absent) return {"absent"};
  return state == State::ok ? Cell{"ok", Tone::good} : Cell{"BROKEN", Tone::bad};
}

Table table_of(const Checklist& checklist) {
  Table table{{{"Step", Column::left}, {"State", Column::left}, {"Seen", Column::wrapping}}};
  for (const Checklist::Item& item : checklist.items)
    table.rows.push_back({{item.label}, state_cell(item.state), {item.detail}});
  return table;
}

void Blocks::add(Block block) {
  blocks_.push_back(std::move(block));
  has_open_fields_ = false;
}

void Blocks::heading(std::string text, Tone tone) { add(Heading{std::move(text), tone}); }

void Blocks::table(std::vector<Column> columns, std::vector<Row> rows, std::size_t group_columns) {
  if (columns.empty() || rows.empty()) return;
  for (Row& row : rows) row.resize(columns.size());
  add(Table{std::move(columns), std::move(rows), group_columns});
}

void Blocks::field(std::string label, std::string text, Tone tone) {
  if (!has_open_fields_) add(Fields());
  has_open_fields_ = true;
  std::get<Fields>(blocks_.back()).push_back({std::move(label), std::move(text), tone});
}

void Blocks::field(const std::string& label, const std::vector<std::string>& lines) {
  for (const std::string& line : lines) field(&line == lines.data() ? label : "", line);
}

}  // namespace gpucheck::render
