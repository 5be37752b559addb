<script setup lang="ts">
const routes = [
  { path: 'M-20 250H150q30 0 51 21l88 88q21 21 51 21H470q30 0 30-30V210q0-30 30-30h50', end: [580, 180], colour: '#35c2b4' },
  { path: 'M260-20V120q0 30 21 51l78 78q21 21 21 51V470q0 30 30 30H620', end: [620, 500], colour: '#ffc14d' },
  { path: 'M820 340H700q-30 0-51 21l-58 58q-21 21-51 21H250q-30 0-51 21l-59 59', end: [140, 520], colour: '#67a6ff' },
]
</script>

<template>
  <svg class="sign-in-art" viewBox="0 0 800 800" preserveAspectRatio="xMidYMid slice" aria-hidden="true" fill="none">
    <pattern id="streets" x="20" y="20" width="40" height="40" patternUnits="userSpaceOnUse">
      <path d="M40 0H0V40" stroke="#fff" stroke-opacity=".07" />
    </pattern>
    <rect width="800" height="800" fill="url(#streets)" />
    <g v-for="route in routes" :key="route.path">
      <path :d="route.path" :stroke="route.colour" stroke-width="2" stroke-opacity=".65" />
      <circle :cx="route.end[0]" :cy="route.end[1]" r="16" :fill="route.colour" fill-opacity=".16" />
      <circle :cx="route.end[0]" :cy="route.end[1]" r="5.5" :fill="route.colour" />
    </g>
  </svg>
</template>

<style>
.sign-in-art {
  position: absolute;
  z-index: -1;
  inset: 0;
  width: 100%;
  height: 100%;
}
</style>
