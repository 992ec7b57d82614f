// A scanner finds none of the bundled packages in package.json, so dist has a CycloneDX bill of them.
import { Enums, Models, Serialize, Spec } from '@cyclonedx/cyclonedx-library';
import own from '../package.json';
import type { BundledPackage } from './bundled-packages';

/** Who runs the files in each place. The first that fits counts. */
const PLACES: readonly (readonly [RegExp, string])[] = [
  [/^dist\/functions\/receiver\//, 'receiver'],
  [/^dist\/functions\/sweeper\//, 'sweeper'],
  [/^dist\/(functions\/processor\/|goodvision-processor\/|runtime|no-handlers)/, 'processor'],
  [/^dist\/client/, 'client'],
  [/^dist\/index/, 'construct'],
  [/^dist\/testing/, 'testing'],
  [/^/, 'command line'],
];

function componentOf({
  name,
  version,
  license,
}: Pick<BundledPackage, 'name' | 'version' | 'license'>): Models.Component {
  const purl = `pkg:npm/${name.replace('@', '%40')}@${version}`;
  const component = new Models.Component(Enums.ComponentType.Library, name, { version, purl, bomRef: purl });
  if (license) component.licenses.add(new Models.LicenseExpression(license));
  return component;
}

export function billOfMaterials(packages: readonly BundledPackage[]): string {
  const bom = new Models.Bom();
  const root = componentOf(own);
  bom.metadata.component = root;
  // One version of a package may be installed in several folders.
  const key = ({ name, version }: BundledPackage): string => `${name}@${version}`;
  for (const [id, found] of new Map(packages.map((each) => [key(each), each]))) {
    const component = componentOf(found);
    const outputs = packages.filter((each) => key(each) === id).flatMap((each) => each.outputs);
    for (const place of new Set(outputs.map((path) => PLACES.find(([pattern]) => pattern.test(path))?.[1] ?? '')))
      component.properties.add(new Models.Property(`${own.name}:bundled-in`, place));
    bom.components.add(component);
    root.dependencies.add(component.bomRef);
  }
  const serializer = new Serialize.JsonSerializer(new Serialize.JSON.Normalize.Factory(Spec.Spec1dot6));
  return serializer.serialize(bom, { sortLists: true, space: 2 });
}
