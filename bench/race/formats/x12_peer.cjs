// node x12_peer.cjs PACKAGE OUTPUT SOURCE...
// Turns the segments that x12-parser gives into Sluice's records, without checking any trailer.
// Says "ready" once loaded, and starts when standard input closes.
"use strict";

const fs = require("node:fs");
const { finished } = require("node:stream/promises");

const [packageFolder, output, ...sources] = process.argv.slice(2);
const { X12parser } = require(`${packageFolder}/dist/cjs/index.js`);

const ISA_NAMES = [
  "authorization_qualifier", "authorization", "security_qualifier", "security", "sender_qualifier",
  "sender", "receiver_qualifier", "receiver", "date", "time", "standard", "version", "control",
  "acknowledgment_requested", "usage",
];
const GS_NAMES = ["type", "sender", "receiver", "date", "time", "control", "agency", "version"];
const SECOND_COMPONENTS = Array.from({ length: 100 }, (_, element) => `${element}-1`);

function named(segment, names) {
  const pairs = names.map((name, index) => [name, segment[index + 1]]);
  return Object.fromEntries(pairs.filter(([, value]) => /\w/.test(value ?? "")));
}

function elementsOf(segment) {
  const elements = [];
  for (let element = 1; segment[element] !== undefined; ++element) {
    if (segment[SECOND_COMPONENTS[element]] === undefined) {
      elements.push(segment[element]);
      continue;
    }
    const components = [segment[element]];
    for (let next; (next = segment[`${element}-${components.length}`]) !== undefined; ) {
      components.push(next);
    }
    elements.push(components);
  }
  return elements;
}

async function convert(source, file) {
  let interchange, group, record;
  let text = "";
  const parser = fs.createReadStream(source).pipe(new X12parser());
  parser.on("data", (segment) => {
    const tag = segment.name;
    if (tag === "ISA") interchange = named(segment, ISA_NAMES);
    if (tag === "GS") group = named(segment, GS_NAMES);
    if (tag === "ST") {
      record = { type: segment[1], control: segment[2], interchange, group, segments: [] };
    }
    record?.segments.push({ tag, elements: elementsOf(segment) });
    if (tag !== "SE") return;
    text += JSON.stringify(record) + "\n";
    record = undefined;
    if (text.length > 1 << 16) {
      fs.writeFileSync(file, text);
      text = "";
    }
  });
  await finished(parser);
  fs.writeFileSync(file, text);
}

console.log("ready");
process.stdin.resume().on("end", async () => {
  const file = fs.openSync(output, "w");
  for (const source of sources) await convert(source, file);
});
