// Opens a tileset of .glb tiles with 3d-tiles-renderer, and prints as JSON what it shows from each distance.
import { readFileSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import { Box3, PerspectiveCamera, Sphere, Vector3 } from "three";

const [path, ...distances] = process.argv.slice(2);
Object.assign(globalThis, {
  window: globalThis, self: globalThis, location: pathToFileURL(path),
  requestAnimationFrame: (step) => setTimeout(step, 0), cancelAnimationFrame: clearTimeout,
});
const { TilesRenderer } = await import("3d-tiles-renderer/three");

const tiles = new TilesRenderer(location.href);
const errors = [];
let overhang = -Infinity;
tiles.registerPlugin({ fetchData: async (url) => new Response(readFileSync(fileURLToPath(url))) });
tiles.addEventListener("load-error", ({ error }) => errors.push(String(error)));
tiles.addEventListener("load-model", ({ scene, tile }) => {
  scene.updateMatrixWorld();
  const content = new Box3().setFromObject(scene, true);
  for (let above = tile; above; above = above.parent) {
    const box = new Box3();
    above.engineData.boundingVolume.getAABB(box);
    overhang = Math.max(overhang, ...box.min.clone().sub(content.min), ...content.max.clone().sub(box.max));
  }
});

const camera = new PerspectiveCamera(60, 1, 0.01, 1e6);
tiles.setCamera(camera);
tiles.setResolution(camera, 1000, 1000);

async function settle() {
  for (let calm = 0; calm < 20; ) {
    tiles.update();
    await new Promise((resume) => setTimeout(resume, 2));
    const { queued, downloading, parsing } = tiles.stats;
    calm = (tiles.root || errors.length) && !(queued || downloading || parsing) ? calm + 1 : 0;
  }
}

camera.position.set(1e5, 0, 0);
camera.updateMatrixWorld();
await settle();
const whole = new Sphere();
tiles.getBoundingSphere(whole);
const views = [];
for (const distance of distances) {
  camera.position.copy(whole.center).addScaledVector(new Vector3(0.6, -0.6, 0.53), distance * whole.radius);
  camera.lookAt(whole.center);
  camera.updateMatrixWorld();
  await settle();
  views.push([...tiles.visibleTiles].filter((tile) => tile.extras).map((tile) => tile.extras.level));
}
console.log(JSON.stringify({ errors, overhang, views }));
process.exit();
