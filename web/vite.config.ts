import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

export default defineConfig({
  plugins: [react()],
  // The server puts a fresh nonce in this word's place.
  html: { cspNonce: 'PRAXIS_NONCE' },
  build: {
    outDir: '../dist/web',
    emptyOutDir: true,
    // The first versions with light-dark(), whose stand-in does not follow Mantine's switch.
    cssTarget: ['chrome123', 'firefox120', 'safari17.5'],
    // The content security policy allows no data: addresses.
    assetsInlineLimit: 0,
    license: { fileName: 'licenses.md' },
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
    rolldownOptions: { output: { codeSplitting: { groups: [{ name: 're2', test: /\/re2js\// }] } } },
  },
});
