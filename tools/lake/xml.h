#pragma once

#include <string>
#include <string_view>

#include <pugixml.hpp>

#include "tools/lake/message.h"

namespace sluice::lake {

// Appends <name>text</name>, self-closed when there is no text.
pugi::xml_node add_element(pugi::xml_node parent, const char* name, std::string_view text = {});

// Makes `document` the body, behind the byte-order mark that the Blob service sends.
void set_xml_body(Reply& reply, const pugi::xml_document& document);

}  // namespace sluice::lake
