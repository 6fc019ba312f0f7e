#include "tools/lake/xml.h"

#include <sstream>

namespace sluice::lake {

pugi::xml_node add_element(pugi::xml_node parent, const char* name, std::string_view text) {
  const pugi::xml_node element = parent.append_child(name);
  if (!text.empty()) element.text().set(text.data(), text.size());
  return element;
}

void set_xml_body(Reply& reply, const pugi::xml_document& document) {
  std::ostringstream text;
  text << "\xEF\xBB\xBF" << R"(<?xml version="1.0" encoding="utf-8"?>)";
  document.save(text, "", pugi::format_raw | pugi::format_no_declaration);
  reply.text = std::move(text).str();
  reply.set("Content-Type", "application/xml");
}

}  // namespace sluice::lake
