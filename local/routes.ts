import { partOf, resourcesOf, type Template } from './assembly/template';
import type { Route } from './gateway';

export interface TemplateRoute extends Omit<Route, 'target'> {
  readonly path: string;
  /** The key of the receiver's function. */
  readonly functionId: string;
}

interface Properties {
  readonly RouteKey: string;
  readonly Target?: string;
  readonly IntegrationUri?: string;
  readonly HttpMethod: string;
  readonly Integration?: { readonly Uri?: string };
  readonly ResourceId: string;
  readonly RestApiId: string;
  readonly BinaryMediaTypes?: string[];
  readonly ParentId: string;
  readonly PathPart?: string;
}

/** The POST routes that lead to a receiver, on either kind of API. In `template`, a reference reads as the resource's key. */
export function routesOf(template: Template): TemplateRoute[] {
  const read = (id = ''): Properties => (template.Resources?.[id]?.Properties ?? {}) as unknown as Properties;
  const pathOf = (resourceId: string): string => {
    const { ParentId, PathPart } = read(resourceId);
    return PathPart ? `${pathOf(ParentId)}/${PathPart}` : '';
  };

  const http = resourcesOf(template, 'AWS::ApiGatewayV2::Route').flatMap(([id]): TemplateRoute[] => {
    const { RouteKey, Target } = read(id);
    const [method, path = ''] = String(RouteKey).split(' ');
    const functionId = read(Target?.replace('integrations/', '')).IntegrationUri ?? '';
    return method === 'POST' ? [{ api: 'http', path, functionId }] : [];
  });
  const rest = resourcesOf(template, 'AWS::ApiGateway::Method').flatMap(([id]): TemplateRoute[] => {
    const { HttpMethod, Integration, ResourceId, RestApiId } = read(id);
    const functionId = /functions\/([^/]+)\/invocations$/.exec(Integration?.Uri ?? '')?.[1] ?? '';
    const allBinary = read(RestApiId).BinaryMediaTypes?.includes('*/*');
    return HttpMethod === 'POST' ? [{ api: 'rest', path: pathOf(ResourceId), functionId, allBinary }] : [];
  });
  return [...http, ...rest].filter(({ functionId }) => partOf(template.Resources?.[functionId]));
}
