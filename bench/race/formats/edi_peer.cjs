// node edi_peer.cjs x12|edifact OUTPUT SOURCE...
// Turns the segments that a peer gives into Sluice's records, without checking any trailer. Says
// "ready" once loaded, and starts when standard input closes. The peers are on $NODE_PATH.
"use strict";

const fs = require("node:fs");
const { finished } = require("node:stream/promises");

const [standard, output, ...sources] = process.argv.slice(2);
const { X12parser } = require("x12-parser");
const EdifactParser = require("edifact/parser.js");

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

async function readX12(source, emit) {
  let interchange, group, record;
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
    emit(record);
    record = undefined;
  });
  await finished(parser);
}

async function readEdifact(source, emit) {
  let interchange, segments, tag, parts;
  const parser = new EdifactParser();
  parser.encoding("UNOB");
  parser.on("opensegment", (name) => ([tag, parts] = [name, []]));
  parser.on("element", () => parts.push([]));
  parser.on("component", (text) => parts.at(-1).push(text));
  parser.on("closesegment", () => {
    const elements = parts.map((components) => (components.length > 1 ? components : components[0]));
    if (tag === "UNB") {
      const [[syntax, version], sender, receiver, [date, time], control] = elements;
      interchange = { syntax, version, sender, receiver, date, time, control };
    }
    if (tag === "UNH") segments = [];
    segments?.push({ tag, elements });
    if (tag !== "UNT") return;
    const [control, [type]] = segments[0].elements;
    emit({ type, control, interchange, group: null, segments });
    segments = undefined;
  });
  parser.write(fs.readFileSync(source, "latin1"));
  parser.end();
}

console.log("ready");
process.stdin.resume().on("end", async () => {
  const file = fs.openSync(output, "w");
  let text = "";
  const emit = (record) => {
    text += JSON.stringify(record) + "\n";
    if (text.length < 1 << 16) return;
    fs.writeFileSync(file, text);
    text = "";
  };
  for (const source of sources) await (standard === "x12" ? readX12 : readEdifact)(source, emit);
  fs.writeFileSync(file, text);
});
