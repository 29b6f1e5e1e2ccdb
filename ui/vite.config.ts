import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  // The bundle is read from the app's own binary, so its size costs no download.
  build: { chunkSizeWarningLimit: 2000 },
});
