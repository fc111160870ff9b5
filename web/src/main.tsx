import '@fontsource-variable/inter/wght.css';
import '@mantine/core/styles.css';
import '@mantine/notifications/styles.css';
import './global.css';
import { MantineProvider } from '@mantine/core';
import { Notifications } from '@mantine/notifications';
import { QueryClientProvider } from '@tanstack/react-query';
import { setNonce } from 'get-nonce';
import { createRoot } from 'react-dom/client';
import { BrowserRouter } from 'react-router';
import { queryClient } from './api/queries.ts';
import { App } from './App.tsx';
import { arrive } from './session/arrival.ts';
import { theme, variables } from './theme.ts';

// Mantine and its scroll lock write style elements, which the content security policy admits by this nonce.
const { nonce } = document.querySelector<HTMLMetaElement>('meta[property=csp-nonce]')!;
setNonce(nonce);

// A link may also be opened in a tab that already shows the console.
window.addEventListener('hashchange', () => void arrive());

void arrive().then(() =>
  createRoot(document.getElementById('root')!).render(
    <MantineProvider
      theme={theme}
      cssVariablesResolver={variables}
      defaultColorScheme="auto"
      getStyleNonce={() => nonce}
    >
      <QueryClientProvider client={queryClient}>
        <BrowserRouter>
          <Notifications position="bottom-center" />
          <App />
        </BrowserRouter>
      </QueryClientProvider>
    </MantineProvider>,
  ),
);
