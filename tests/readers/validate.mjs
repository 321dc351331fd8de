// Runs Cesium's 3d-tiles-validator on a tileset, and prints as JSON how often it finds each kind of issue.
import validator from "3d-tiles-validator";

const counts = {};
function count(issue) {
  const causes = issue.causes ?? [];
  const kind = `${issue.severity} ${issue.type}`;
  if (causes.length === 0) counts[kind] = (counts[kind] ?? 0) + 1;
  causes.forEach(count);
}

const result = await validator.Validators.validateTilesetFile(process.argv[2]);
(result.toJson().issues ?? []).forEach(count);
console.log(JSON.stringify(counts));
