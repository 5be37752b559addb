export { default as BaseMap } from './BaseMap.vue'
export { fit, fromMap, gather, pathToMap, toMap, viewBox, type Point } from './geo'
