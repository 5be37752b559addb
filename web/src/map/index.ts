export { default as BaseMap } from './BaseMap.vue'
export { fit, fromMap, pathToMap, toMap, viewBox, type Point } from './geo'
