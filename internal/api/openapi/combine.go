package openapi

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"
)

// An object is a mapping in a parsed document.
type object = map[string]any

// child returns the object under a key, or nil if there is none.
func child(parent object, key string) object {
	found, _ := parent[key].(object)
	return found
}

// combine returns one JSON document that describes every route of both documents. It is served at
// /openapi, for a program such as a gateway that needs all the routes in one place.
func combine(nativeText, compatText []byte) ([]byte, error) {
	var combined, compat object
	err := yaml.Unmarshal(nativeText, &combined)
	if err != nil {
		return nil, err
	}
	err = yaml.Unmarshal(compatText, &compat)
	if err != nil {
		return nil, err
	}

	listOtherContent(combined)
	info := child(combined, "info")
	info["description"] = fmt.Sprintf("%s\n%s", info["description"], child(compat, "info")["description"])
	addTags(combined, compat)
	addComponents(combined, compat)
	addPaths(combined, compat)
	return json.Marshal(combined)
}

// listOtherContent moves the media types in each request body's x-other-content into its content.
// openapi.yaml keeps them apart only because client generators cannot use them.
func listOtherContent(document object) {
	paths := child(document, "paths")
	for route := range paths {
		item := child(paths, route)
		for method := range item {
			body := child(child(item, method), "requestBody")
			maps.Copy(child(body, "content"), child(body, "x-other-content"))
			delete(body, "x-other-content")
		}
	}
}

// addTags adds the tags that the combined document does not have yet.
func addTags(combined, compat object) {
	tags, _ := combined["tags"].([]any)
	compatTags, _ := compat["tags"].([]any)
	for _, tag := range compatTags {
		isListed := slices.ContainsFunc(tags, func(listed any) bool { return reflect.DeepEqual(listed, tag) })
		if !isListed {
			tags = append(tags, tag)
		}
	}
	combined["tags"] = tags
}

// addComponents adds every component. Two that have the same name are equal, which a test checks.
func addComponents(combined, compat object) {
	components := child(combined, "components")
	compatComponents := child(compat, "components")
	for kind := range compatComponents {
		if components[kind] == nil {
			components[kind] = object{}
		}
		maps.Copy(child(components, kind), child(compatComponents, kind))
	}
}

// addPaths adds every operation. One that both documents have keeps its native id and description,
// and gets the answers of both. The components must have been added already.
func addPaths(combined, compat object) {
	paths := child(combined, "paths")
	compatPaths := child(compat, "paths")
	for route := range compatPaths {
		if paths[route] == nil {
			paths[route] = object{}
		}
		item := child(paths, route)
		compatItem := child(compatPaths, route)
		for key, value := range compatItem {
			if item[key] == nil {
				item[key] = value
			} else {
				addResponses(combined, child(item, key), child(compatItem, key))
			}
		}
	}
}

// addResponses lets an operation give the answers of compatOperation too.
func addResponses(combined, operation, compatOperation object) {
	responses := child(operation, "responses")
	compatResponses := child(compatOperation, "responses")
	for status, compatResponse := range compatResponses {
		if responses[status] == nil {
			responses[status] = compatResponse
			continue
		}
		// The response is copied, because it may be a component that other operations refer to.
		response := maps.Clone(resolveResponse(combined, child(responses, status)))
		compatContent := child(resolveResponse(combined, child(compatResponses, status)), "content")
		response["content"] = eitherContent(child(response, "content"), compatContent)
		responses[status] = response
	}
}

// resolveResponse returns the component that a response refers to, or else the response itself.
func resolveResponse(document, response object) object {
	reference, isReference := response["$ref"].(string)
	if !isReference {
		return response
	}
	return child(child(child(document, "components"), "responses"), path.Base(reference))
}

// eitherContent returns the media types of two responses. A type that both have allows either schema.
func eitherContent(first, second object) object {
	content := object{}
	maps.Copy(content, first)
	maps.Copy(content, second)
	for mediaType := range first {
		firstSchema := child(child(first, mediaType), "schema")
		secondSchema := child(child(second, mediaType), "schema")
		if secondSchema != nil && !reflect.DeepEqual(firstSchema, secondSchema) {
			content[mediaType] = object{"schema": object{"anyOf": []any{firstSchema, secondSchema}}}
		}
	}
	return content
}
